import click

from bench.expert import latency, speed, strength

main = click.Group(commands=[strength.command, speed.command, latency.command], help="Measure the expert bot.")

if __name__ == "__main__":
    main()
