"""Recognises a repository's site generator."""

from pathlib import Path

from pressline_cli.setup.astro import astro_site
from pressline_cli.setup.hugo import hugo_site
from pressline_cli.setup.jekyll import jekyll_site
from pressline_cli.setup.site import Site
from pressline_cli.setup.zola import zola_site


def recognise(root: Path, *, cross_post: bool) -> Site:
    """Addresses depend on `cross_post`, since the generator then reads the author's files and not Pressline's."""
    found = (each(root, cross_post) for each in (zola_site, hugo_site, astro_site, jekyll_site))
    return next(filter(None, found), Site())
