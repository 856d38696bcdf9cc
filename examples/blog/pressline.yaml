drafts: drafts
destinations:
  blog:
    type: site
    folder: content/posts
    generator: plain
