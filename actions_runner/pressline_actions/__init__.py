"""The GitHub Actions host: the fallback."""
