/** @type {typeof import("./guide-en.js").guideEn} */
export const guideNb = {
  titles: {
    short: "Kort fortalt",
    steps: "Reglene, steg for steg",
    tips: "Tre råd",
    controls: "Ved dette bordet",
    history: "Litt historie",
    glossary: "Ordliste",
  },
  short: [
    "Hjerter er et spill for fire der det gjelder å ikke vinne feil kort. Hver hjerter du tar, koster ett poeng, og spar dame koster tretten. Når noen når 100, vinner den som har færrest poeng.",
    "Du kan lære mens du spiller: bordet viser hvilke kort som er lov, og forklarer hvorfor hvis du prøver et annet.",
  ],
  steps: [
    ["Kortene deles ut", "Alle får tretten kort. Esset er høyest, toeren er lavest, og det er ingen trumf."],
    [
      "Send tre kort",
      "De går til venstre i første giv, til høyre i andre og rett over i tredje. I fjerde beholder du dem, og så begynner runden på nytt. Du ser de nye kortene når alle har sendt.",
    ],
    ["Første utspill", "Den som har kløver 2, spiller den ut. Turen går med klokka."],
    [
      "Bekjenn farge",
      "Spill utspillsfargen hvis du kan; ellers spiller du hva du vil. Det høyeste kortet i utspillsfargen tar stikket, og den som tok det, har neste utspill. Her vinner kongen, ikke esset.",
    ],
    [
      "Et trygt første stikk",
      "Ingen kan legge hjerter eller spar dame i første stikk, med mindre de ikke har noe annet.",
    ],
    ["Å bryte hjerter", "Du kan ikke spille ut hjerter før noen har lagt en, med mindre du bare har hjerter igjen."],
    ["Tell poengene", "Etter tretten stikk teller hver hjerter du har tatt, 1 poeng, og spar dame teller 13."],
    ["Å skyte månen", "Tar du alle de tretten hjerterne og spar dame, får du null poeng, mens alle de andre får 26."],
    ["Slutten", "Partiet er over etter given der noen når 100. Lavest sum vinner, og står det likt, deles seieren."],
  ],
  tips: [
    "Send fra deg spar ess og konge hvis du ikke har flere små spar å gjemme dem bak. Det er de som fanger damen.",
    "Bli kvitt en kort farge tidlig. Hver gang den spilles ut siden, kan du kaste noe farlig.",
    "Hvis én spiller samler alle hjerterne, bør du ta en selv. Ett poeng er billigere enn tjueseks.",
  ],
  controls: [
    [
      "Berøring eller mus",
      "Trykk på et kort for å spille det eller velge det til sending. Trykk på duken for å korte ned en pause.",
    ],
    [
      "Tastatur",
      "Pil venstre og høyre går gjennom kortene dine, Enter eller mellomrom velger ett, og Tab når knappene.",
    ],
    [
      "Hint",
      "Lyspæren spør ekspertboten, som bare ser det du ser. Tallet på hvert kort er poengene du kan regne med i denne given hvis du spiller det.",
    ],
  ],
  history: [
    "Hjerter er et stikkspill i whistfamilien, i likhet med bridge og Spades. Det vokste trolig fram av Reversis, et eldre spill der det også gjaldt å unngå stikk, og var kjent i USA fra rundt 1880.",
    "Til å begynne med var det bare hjerterne som telte. Spar dame, Svarte dame, kom til i 1909. Tidlig på 1990-tallet fulgte spillet med Windows, og dermed ble det kjent vidt og bredt.",
  ],
  glossary: [
    ["Giv", "Én utdeling av kortene, spilt ferdig i tretten stikk."],
    ["Stikk", "Fire kort, ett fra hver spiller."],
    ["Utspill", "Det første kortet i et stikk."],
    ["Utspillsfarge", "Fargen på det kortet: kløver, ruter, hjerter eller spar."],
    ["Bekjenne farge", "Å legge et kort i utspillsfargen."],
    ["Renons", "Å være uten kort i en farge."],
    ["Dukke", "Å legge under det høyeste kortet, så en annen tar stikket."],
    ["Bryte hjerter", "Å legge den første hjerteren i en giv."],
    ["Svarte dame", "Spar dame."],
    ["Skyte månen", "Å ta alle de 26 poengene i én giv."],
  ],
};
