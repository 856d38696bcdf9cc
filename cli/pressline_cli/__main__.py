from pressline_cli.main import main

main(prog_name="pressline")
