"""The dashboard, for `streamlit run app.py`."""

if __name__ == "__main__":
    from advisor.dashboard import main

    main()
