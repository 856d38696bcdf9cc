"""Where a Zola site keeps its posts, and where it serves them."""

from pathlib import Path

from pressline_cli.setup.site import Site, home_page, read_settings, section_in, table, text


def zola_site(root: Path, cross_post: bool) -> Site | None:
    settings = read_settings(root, "zola.toml", "config.toml") or {}
    if "base_url" not in settings:
        return None
    section, slugs = section_in(root / "content"), table(settings, "slugify")
    pattern: str | None = f"/{section}/{{slug}}/"
    if cross_post:
        usual = slugs.get("paths", "on") == "on" and not slugs.get("paths_keep_dates")
        pattern = f"/{section}/{{folder}}/{{slug}}/" if usual else None
    home = home_page(text(settings, "base_url"))
    return Site("zola", f"content/{section}", home, pattern, text(settings, "default_language"))
