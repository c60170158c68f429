from gamefeatures.cli.main import main

main()
