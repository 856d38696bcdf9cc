"""GitHub's real GraphQL schema, cut down to the types that the stand-in serves so that it loads quickly."""

import functools
import json

import graphql

from tests.rig.node import npm_file

_SERVED = """Query Mutation Repository Ref Node GitObject Commit CommitConnection Tree TreeEntry Blob Tag User
CreateCommitOnBranchInput CreateCommitOnBranchPayload CommittableBranch CommitMessage FileChanges FileAddition
FileDeletion UpdateRefsInput UpdateRefsPayload RefUpdate"""


@functools.cache
def schema():
    whole = json.loads(npm_file("@octokit/graphql-schema/schema.json").read_bytes())["__schema"]
    kept = {*_SERVED.split(), *(kind["name"] for kind in whole["types"] if kind["kind"] in ("SCALAR", "ENUM"))}

    def fits(part):
        named = part.get("type", part)
        while named.get("ofType"):
            named = named["ofType"]
        return named["name"] in kept and all(fits(argument) for argument in part.get("args", ()))

    def cut(kind):
        lists = ("fields", "interfaces", "possibleTypes")
        return {**kind, **{name: list(filter(fits, kind[name])) for name in lists if kind.get(name)}}

    types = [cut(kind) for kind in whole["types"] if kind["name"] in kept]
    return graphql.build_client_schema({"__schema": {**whole, "types": types, "directives": []}}, assume_valid=True)


@functools.lru_cache(1024)
def parse(query):
    """The document, and what is wrong with it."""
    try:
        # graphql-core reads the whole query again to place each error, and every missing file is an error.
        document = graphql.parse(query, no_location=True)
    except graphql.GraphQLError as error:
        return None, [error]
    return document, graphql.validate(schema(), document)
