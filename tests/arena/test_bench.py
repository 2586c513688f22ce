from bench.arena.speed import arena_run, open_spiel_rate


def test_the_speed_benchmark_measures_both_sides():
    rate, memory = arena_run(20)
    assert min(rate, memory, open_spiel_rate(20)) > 0
