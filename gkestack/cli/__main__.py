from gkestack.cli import main

main()
