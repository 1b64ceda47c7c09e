from hanafuda_app.cli import main

main()
