from lain_client.main import main

main()
