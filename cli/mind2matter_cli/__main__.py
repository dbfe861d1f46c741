from mind2matter_cli.main import main

main()
