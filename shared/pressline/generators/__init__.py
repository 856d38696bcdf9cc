"""From a draft to the files that a site generator needs. Each generator is a module of the same few functions."""

from pressline.generators.layouts import addresses, site_path
from pressline.generators.marker import find_marker
from pressline.generators.page import Page, site_page
from pressline.generators.served import asset_url

__all__ = ["Page", "addresses", "asset_url", "find_marker", "site_page", "site_path"]
