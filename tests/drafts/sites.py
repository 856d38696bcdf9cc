"""The smallest site that each generator builds, and a blog's worth of drafts to publish on it."""

import base64

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)

DRAFTS = {
    "drafts/2026-03-04-hello.md": """---
Title: "Hello: a start"
tags: one, two
cover_image: ./images/cover.png
draft: "false"
---
![a](images/a.png) ![b][b] <img src="../shared/a.png"> [slides](slides.pdf)

[trip](trips/my-trip/index.md#day-one), [tiếng Việt](2026-03-04-hello.vi.md), [secret](secret.md), [soon](soon.md)

`![code](nothing.png)`

[b]: <images/Ảnh chụp 1.png>
""",
    "drafts/2026-03-04-hello.vi.md": "---\ntitle: Xin chào\ncover_image: images/cover.png\n---\n"
    '![a](images/a.png) <img src="../shared/a.png"> [English](2026-03-04-hello.md)\n',
    "drafts/trips/my-trip/index.md": '+++\ntitle = "My trip"\ndate = 2025-12-31T23:30:00-08:00\nslug = "Trip.2"\n'
    '[extra]\nmood = "good"\n+++\n![map](map.png) [own](../../own.md) [hello](../../2026-03-04-hello.md)\n',
    "drafts/own.md": "---\ntitle: 3.10\ndate: Mar 4 2026\nlastmod: 25/12/2026\npermalink: /elsewhere/own/\n---\n"
    "![a](images/a.png)\n",
    "drafts/Đường về nhà.md": "# Đường về nhà\n\n![a](images/a.png) [own](own.md)\n",
    "drafts/only.md": "---\ntitle: Chỉ tiếng Việt\nlang: vi\n---\n![a](images/a.png)\n",
    "drafts/from-dev/index.md": "---\ntitle: From DEV\npublished: true\ndescription:\ncategories: 2026\n"
    "lastmod: never\ncover_image: cover.png\nogImage: ../images/a.png\n---\n[report](report.html)\n",
    "drafts/from-dev/cover.png": PNG,
    "drafts/from-dev/report.html": b"<p>Numbers</p>",
    "drafts/secret.md": "---\ntitle: Secret\ndraft: true\n---\nUnpublished words\n",
    "drafts/soon.md": "---\ntitle: Soon\ndate: 2999-01-01\n---\nUnpublished words\n",
    "drafts/slides.pdf": b"%PDF-1.4",
    "drafts/images/a.png": PNG,
    "drafts/images/cover.png": PNG,
    "drafts/images/Ảnh chụp 1.png": PNG,
    "drafts/trips/my-trip/map.png": PNG,
    "shared/a.png": PNG,
}
TITLES = {
    "drafts/2026-03-04-hello.md": "Hello: a start",
    "drafts/2026-03-04-hello.vi.md": "Xin chào",
    "drafts/trips/my-trip/index.md": "My trip",
    "drafts/own.md": "3.10",
    "drafts/from-dev/index.md": "From DEV",
    "drafts/Đường về nhà.md": "Đường về nhà",
    "drafts/only.md": "Chỉ tiếng Việt",
}


def hugo(base, settings):
    return {
        "hugo.toml": f'baseURL = "https://example.com{base}/"\ndisableKinds = ["taxonomy", "term", "rss"]\n{settings}\n'
        + ("" if "[languages" in settings else "[languages.en]\nweight = 1\n[languages.vi]\nweight = 2\n"),
        "layouts/_default/list.html": "",
        "layouts/_default/single.html": "<h1>{{ .Title }}</h1>{{ .Content }}{{ range .Params.categories }}{{ end }}"
        '{{ with .Params.cover_image }}<img src="{{ ($.Resources.GetMatch .).RelPermalink }}">{{ end }}',
    }


def jekyll(base, settings):
    return {
        "_config.yml": f"baseurl: '{base}'\nexclude: [drafts, shared]\n{settings}\n",
        "_layouts/post.html": "<h1>{{ page.title }}</h1>{{ content }}"
        '{% if page.cover_image %}<img src="{{ page.cover_image | relative_url }}">{% endif %}',
    }


def zola(base, settings):
    return {
        "config.toml": f'base_url = "https://example.com{base}"\n{settings}\n[languages.vi]\n',
        "content/posts/_index.md": "+++\n+++\n",
        "content/posts/_index.vi.md": "+++\n+++\n",
        "templates/index.html": "",
        "templates/section.html": "",
        "templates/page.html": "<h1>{{ page.title }}</h1>{{ page.content | safe }}",
    }


def astro(base, settings):
    return {
        "package.json": '{"type": "module"}',
        "astro.config.mjs": "import {passthroughImageService} from 'astro/config';\n"
        f"export default {{base: '{base}/', outDir: 'built', cacheDir: '.cache', vite: {{cacheDir: '.cache/vite'}},"
        "image: {service: passthroughImageService()}};",
        "src/content.config.js": """import {defineCollection} from 'astro:content';
import {glob} from 'astro/loaders';
import {z} from 'astro/zod';
export const collections = {posts: defineCollection({
  loader: glob({base: './src/content/posts', pattern: '**/*.md'}),
  schema: ({image}) => z.object({
    title: z.string(), description: z.string(), pubDate: z.coerce.date(), draft: z.boolean().optional(),
    tags: z.array(z.string()).optional(), cover_image: image().optional(), ogImage: image().optional(),
  }),
})};""",
        "src/pages/posts/[...slug].astro": """---
import {getCollection, render} from 'astro:content';
export const getStaticPaths = async () =>
  (await getCollection('posts')).map((post) => ({params: {slug: post.id}, props: post}));
const {Content} = await render(Astro.props);
const {title, cover_image} = Astro.props.data;
---
<h1>{title}</h1><Content />{cover_image && <img src={cover_image.src} />}""",
    }


SKELETONS = {"hugo": hugo, "jekyll": jekyll, "zola": zola, "astro": astro}
BUILD = {
    "hugo": ["--destination", "built"],
    "jekyll": ["build", "--destination", "built", "--strict_front_matter"],
    "zola": ["build", "--output-dir", "built"],
    "astro": ["build"],
}
