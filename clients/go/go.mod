module hearts/starter

go 1.19
