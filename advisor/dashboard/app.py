"""The dashboard, as the script that `advisor dashboard` gives to Streamlit."""

if __name__ == "__main__":
    from advisor.dashboard import main

    main()
