from pyraster.cli import command

command()
