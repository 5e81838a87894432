from pensrv.cli import main

main(prog_name="pensrv")
