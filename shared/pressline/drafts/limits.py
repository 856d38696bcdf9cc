"""How much a draft may ask for. Past one of these, that draft alone is refused."""

MAX_DRAFT_BYTES = 1024 * 1024
DRAFT_TOO_LARGE = "the draft is over 1 MB. Split it, or move embedded images into files."
MAX_ASSET_BYTES = 10 * 1024 * 1024
MAX_FRONT_MATTER_BYTES = 64 * 1024
MAX_NESTING = 20
MAX_VALUES = 5_000  # In one YAML document, with its aliases expanded.
MAX_REFERENCES = 2_000  # Local links and images. Template tags may be five times as many.
MAX_MARKUP = 20_000  # Lines and markup characters in the passages that hold those.
MAX_SLUG_BYTES = 200  # A file name has 255, and gains a date, a language and an extension.
