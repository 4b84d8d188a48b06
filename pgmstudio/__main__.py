import sys

if __name__ == "__main__" and sys.argv[1:2] == ["--read-apart"]:
    from pgmstudio.formats import apart

    apart.answer(*sys.argv[2:])
elif __name__ == "__main__":
    from pgmstudio.cli import main

    sys.exit(main())
