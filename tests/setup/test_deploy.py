import copy
import json
import os
import re

import pytest

from pressline_cli.setup import wrangler
from pressline_cli.setup.blog import resource_name
from pressline_cli.setup.workflows import FALLBACK
from tests.rig.github.rest_actions import actions
from tests.rig.github.rest_hooks import hooks, serve
from tests.rig.node import ROOT
from tests.rig.server import Drop, Reply
from tests.setup.author import LIVE_TOKEN, Author, draft

NAME = resource_name("author/blog")
NOTE = ".pressline/deployment.json"
REAL_FIND = wrangler.find


def is_write(call):
    if call.path.endswith("/query"):
        return bool(re.search(rb"CREATE TABLE|INSERT INTO job", call.body))
    return call.method != "GET" and call.path != "/graphql"


def writes(github, cloud):
    return [call for call in [*github.calls, *cloud.account.calls] if is_write(call)]


def assert_live(author, github, cloud):
    account, held = cloud.account, actions(github.repo)
    assert (list(account.databases.values()), list(account.scripts)) == ([NAME], [NAME])
    assert {name: len(queue["consumers"]) for name, queue in account.queues.items()} == {NAME: 1, f"{NAME}-dlq": 1}
    assert cloud.script.crons == ["* * * * *"]
    assert cloud.script.variables["PRESSLINE_LIVE_TOKEN"] == LIVE_TOKEN
    assert held.secrets == {"PRESSLINE_GITHUB_TOKEN": github.token, "PRESSLINE_D1_TOKEN": account.token}
    assert held.variables["PRESSLINE_SOURCE"] == cloud.script.variables["PRESSLINE_SOURCE"]
    assert held.variables["PRESSLINE_D1_ID"] == json.loads(author.read(NOTE))["PRESSLINE_D1_ID"] == account.database
    assert (len(hooks(github.repo)), github.webhooks.ping().status) == (1, 200)


def test_deploy_connects_everything_and_hands_only_what_was_pushed_to_the_worker(ready, github, cloud):
    ready.write({"drafts/unpushed.md": draft("Unpushed")})
    head = github.repo.head()
    said = ready.succeeds("deploy")
    assert_live(ready, github, cloud)
    assert [row["path"] for row in json.loads(ready.run("status", "--json").stdout)] == ["drafts/hello.md"]
    assert (github.repo.head(), cloud.messages) == (head, [(NAME, {"kind": "site:blog"})])
    assert f"Commit and push to main: {NOTE}\n" in said
    assert NOTE in ready.git("status", "--porcelain", "--untracked-files")
    assert "httpx==" in actions(github.repo).variables["PRESSLINE_VERSIONS"]


def test_deploy_leaves_the_sites_own_cloudflare_settings_in_actions_alone(ready, github, cloud):
    held = actions(github.repo)
    held.secrets["CLOUDFLARE_API_TOKEN"], held.variables["CLOUDFLARE_ACCOUNT_ID"] = "its-token", "its-account"
    ready.succeeds("deploy")
    assert (held.secrets["CLOUDFLARE_API_TOKEN"], held.variables["CLOUDFLARE_ACCOUNT_ID"]) == (
        "its-token",
        "its-account",
    )
    assert held.variables["PRESSLINE_D1_ACCOUNT_ID"] == cloud.account.account


def test_deploying_before_anything_is_pushed_says_what_to_push(ready, github, cloud):
    github.push({"pressline.yaml": None, FALLBACK: None})
    said = ready.succeeds("deploy")
    assert f"Commit and push to main: pressline.yaml {FALLBACK}" in said
    assert cloud.messages == []


def test_a_dry_run_shows_the_plan_and_changes_nothing(ready, github, cloud):
    files = ready.files()
    said = ready.succeeds("deploy", "--dry-run")
    assert (writes(github, cloud), ready.files()) == ([], files)
    version = json.loads((ROOT / "package.json").read_text())["devDependencies"]["wrangler"]
    for line in (
        f"create {NAME}-dlq",
        f"wrangler {version}",
        f"register {cloud.edge.url}/github",
        "Nothing was changed.",
    ):
        assert line in said


def stop_at(number, github, cloud):
    """Let that write take effect, and cut every connection from then on, as if the command had been killed."""
    seen = []

    def cut(call):
        seen.extend([call] * is_write(call))
        if len(seen) > number and call is not seen[number]:
            raise Drop

    def lose_reply(call):
        if len(seen) > number:
            raise Drop

    for server in (github, cloud.account):
        server.clear_faults()
        server.before("", cut, times=1000)
        server.after("", lose_reply, times=1000)
    return seen


def forget_everything(author, github, cloud):
    for held in (cloud.account.databases, cloud.account.queues, cloud.account.scripts, hooks(github.repo)):
        held.clear()
    vars(github.repo).pop("actions", None)
    cloud.empty_ledger()
    (author.folder / NOTE).unlink(missing_ok=True)


@pytest.mark.real
def test_a_first_deploy_can_stop_after_any_write_and_be_run_again(ready, github, cloud):
    for number in range(100):
        seen = stop_at(number, github, cloud)
        stopped = ready.run("deploy")
        if len(seen) <= number:
            break
        assert (stopped.exit_code, "safe to run this again" in stopped.output) == (1, True), stopped.output
        github.clear_faults()
        cloud.account.clear_faults()
        ready.succeeds("deploy")
        assert_live(ready, github, cloud)
        forget_everything(ready, github, cloud)
    assert (stopped.exit_code, number > 20) == (0, True)


def test_a_later_deploy_that_stops_anywhere_breaks_neither_the_webhook_nor_live(ready, github, cloud):
    ready.succeeds("deploy")
    before = cloud.script.variables
    for number in range(100):
        seen = stop_at(number, github, cloud)
        stopped = ready.run("deploy", PRESSLINE_LIVE_TOKEN=None)
        assert_live(ready, github, cloud)
        assert cloud.script.variables == before
        if len(seen) <= number:
            break
    assert (stopped.exit_code, number > 8) == (0, True)


def test_a_worker_that_fails_a_ping_for_another_reason_keeps_its_secret(ready, github, cloud):
    ready.succeeds("deploy")
    before = cloud.script.variables
    cloud.edge.fail("/github", 500)
    assert ready.run("deploy").exit_code == 1
    assert (cloud.script.variables, github.webhooks.ping().status) == (before, 200)


def test_deploy_mends_its_own_webhook_and_leaves_others_alone(ready, github, cloud):
    ready.succeeds("deploy")
    [hook] = hooks(github.repo)
    other = copy.deepcopy(hook) | {"id": 7, "config": {"url": "https://ci.example/github", "secret": "theirs"}}
    hooks(github.repo).append(copy.deepcopy(other))
    for change in ({"secret": "another"}, {"url": f"https://{NAME}.old.workers.dev/github"}):
        hook["config"] |= change
        serve(github.repo, hook)
        ready.succeeds("deploy", PRESSLINE_WORKER_ADDRESS=None)
        assert (github.webhooks.ping().status, hooks(github.repo)[1:]) == (200, [other])


def test_a_move_to_another_domain_takes_the_webhook_along(ready, github, cloud):
    ready.succeeds("deploy")
    [hook] = hooks(github.repo)
    hook["config"]["url"] = "https://old.example/github"
    cloud.script.bindings["PRESSLINE_WORKER_ADDRESS"]["text"] = "https://old.example"
    ready.succeeds("deploy")
    assert [one["config"]["url"] for one in hooks(github.repo)] == [f"{cloud.edge.url}/github"]


def test_no_secret_is_printed_or_written_even_when_a_server_repeats_it(ready, github, cloud):
    for server, match in ((cloud.account, "secrets-bulk"), (github, "POST /repos/author/blog/hooks")):
        server.before(match, lambda call: Reply(400, call.body))
        assert "[secret]" in ready.run("deploy").output
    cut_short = ("x" * 284 + github.token).encode()
    cloud.account.fail("secrets-bulk", 400, body=cut_short)
    assert "x[secret]" in ready.run("deploy").output
    refused = cloud.script.variables["PRESSLINE_GITHUB_SECRET"]
    ready.succeeds("deploy")
    ready.run("doctor")
    seen = repr([ready.said, ready.files(), actions(github.repo).variables])
    secrets = (github.token, cloud.account.token, LIVE_TOKEN, refused, github.webhooks.secret)
    assert [secret for secret in secrets if secret in seen] == []


@pytest.mark.parametrize("command", ["deploy", "sweep"])
def test_a_release_older_than_the_ledger_says_so_and_touches_nothing(ready, github, cloud, command):
    ready.succeeds("deploy")
    cloud.age_this_release()
    files, ledger = ready.files(), list(cloud.ledger.iterdump())
    github.calls.clear()
    cloud.account.calls.clear()
    result = ready.run(command)
    assert (result.exit_code, "Upgrade this runner" in result.output) == (2, True)
    assert (writes(github, cloud), ready.files(), list(cloud.ledger.iterdump())) == ([], files, ledger)


def test_a_destination_that_is_added_later_reaches_both_runners(ready, github, cloud):
    ready.succeeds("deploy")
    ready.write({"pressline.yaml": ready.read("pressline.yaml") + "  dev: {type: devto}\n"})
    ready.write({FALLBACK: ready.read(FALLBACK).replace("37 *", "11 *")})
    assert "dev needs PRESSLINE_DEV_TOKEN" in ready.succeeds("deploy")
    said = ready.succeeds("deploy", PRESSLINE_DEV_TOKEN="dev-token")
    assert (
        cloud.script.variables["PRESSLINE_DEV_TOKEN"]
        == actions(github.repo).secrets["PRESSLINE_DEV_TOKEN"]
        == "dev-token"
    )
    assert ready.read(FALLBACK).count("PRESSLINE_DEV_TOKEN: ${{ secrets.PRESSLINE_DEV_TOKEN }}") == 1
    assert "11 *" in ready.read(FALLBACK)
    assert f"Commit and push to main: pressline.yaml {FALLBACK}" in said


def test_an_upgrade_replaces_the_wheel_that_the_fallback_installs(ready, github):
    old = ".github/pressline/pressline-0.0.1-0abc-py3-none-any.whl"
    ready.write({old: ""})
    actions(github.repo).variables |= {"PRESSLINE_SOURCE": old} | {f"A{number}": "x" for number in range(40)}
    ready.succeeds("deploy")
    assert [path for path in ready.files() if path.endswith(".whl")] == [
        actions(github.repo).variables["PRESSLINE_SOURCE"]
    ]


def test_the_runners_need_not_keep_the_tokens_that_can_deploy(ready, github, cloud):
    def only_for(real, narrow, routes):
        def swap(call):
            given = call.headers["Authorization"]
            assert (given == f"Bearer {narrow}") == bool(re.search(routes, call.path)), call
            call.headers.replace_header("Authorization", f"Bearer {real}")

        return swap

    github.before("", only_for(github.token, "admin-token", "/hooks|/secrets|/variables"), times=1000)
    cloud.account.before("", only_for(cloud.account.token, "d1-token", "/query"), times=1000)
    ready.succeeds("deploy", PRESSLINE_GITHUB_ADMIN_TOKEN="admin-token", PRESSLINE_D1_TOKEN="d1-token")
    assert actions(github.repo).secrets == {"PRESSLINE_GITHUB_TOKEN": github.token, "PRESSLINE_D1_TOKEN": "d1-token"}
    assert "admin-token" not in cloud.script.variables.values()


def test_repositories_get_names_of_their_own_that_cloudflare_accepts():
    names = [
        resource_name(repo) for repo in ("a-b/c", "a/b-c", "a/b-c-dlq", "a/B.c", "a/" + "x" * 99, "a/" + "x" * 100)
    ]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[a-z0-9-]{1,54}", name) and not name.endswith("-dlq") for name in names)
    config = wrangler.configuration(NAME, "id", {})
    assert set(re.findall(r'"(pressline[^"]*)"', config)) == {NAME, f"{NAME}-dlq"}


def test_a_copy_of_a_blog_cannot_take_over_its_worker(ready, github, cloud, tmp_path):
    ready.succeeds("deploy")
    second = Author(tmp_path / "second", github.create("author/second", ready.files()), ready.env)
    assert "is for author/blog, and this is author/second" in second.run("deploy").output
    (second.folder / NOTE).unlink()
    assert "another repository's" in second.run("deploy", PRESSLINE_D1_ID=cloud.account.database).output
    assert_live(ready, github, cloud)
    assert f"create {resource_name('author/second')}-dlq" in second.succeeds("deploy", "--dry-run")


def test_a_renamed_repository_keeps_its_worker_and_ledger(ready, github, cloud):
    ready.succeeds("deploy")
    github.repos["author/notes"] = github.repos.pop("author/blog")
    github.repo.name = "author/notes"
    ready.write({NOTE: ready.read(NOTE).replace("author/blog", "author/notes")})
    ready.succeeds("deploy", PRESSLINE_REPO="author/notes")
    assert_live(ready, github, cloud)
    assert cloud.script.variables["PRESSLINE_REPO"] == "author/notes"


def test_what_is_missing_is_named_before_anything_is_made(ready, github, cloud, monkeypatch, tmp_path):
    def refusal(status=2, **env):
        result = ready.run("deploy", **env)
        assert result.exit_code == status
        assert (cloud.account.databases, cloud.account.queues, hooks(github.repo)) == ({}, {}, [])
        return result.output

    assert "Set CLOUDFLARE_API_TOKEN" in refusal(CLOUDFLARE_API_TOKEN=None)
    assert "holds a character that no token has" in refusal(PRESSLINE_GITHUB_TOKEN="“token”")
    assert "PRESSLINE_LIVE_TOKEN could be guessed" in refusal(PRESSLINE_LIVE_TOKEN="…")
    assert "no branch trunk" in refusal(1, PRESSLINE_BRANCH="trunk")
    cloud.account.fail("GET /client/v4/accounts", 400)
    assert "Set CLOUDFLARE_ACCOUNT_ID" in refusal()
    github.fail("/actions/secrets", 403)
    assert "the permission Secrets" in refusal()
    github.fail("/statuses/", 403)
    assert "Commit statuses on author/blog" in refusal()
    cloud.account.withheld = {"Queues"}
    assert "Account > Queues > Edit" in refusal()
    cloud.account.withheld, cloud.account.subdomain = set(), None
    assert "no workers.dev subdomain" in refusal()
    cloud.account.subdomain = "author"
    monkeypatch.setattr(wrangler, "find", REAL_FIND)
    (node := tmp_path / "node").write_text("#!/bin/sh\necho v20.1.0\n")
    node.chmod(0o755)
    assert "and PATH has 20.1.0" in refusal(PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


def test_a_wrangler_of_another_version_is_passed_over_for_the_pinned_one(tmp_path, monkeypatch):
    for name, version in (("node", "v24.0.0"), ("wrangler", "3.0.0"), ("npx", "")):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert wrangler.find() == [str(tmp_path / "npx"), "--yes", f"wrangler@{wrangler.pinned_version()}"]


def test_a_worker_that_does_not_answer_fails_the_deploy_and_gets_no_webhook(ready, github, cloud):
    cloud.edge.fail("/healthz", 503, body=b"error code: 1102", times=9)
    result = ready.run("deploy")
    assert (result.exit_code, "not as Pressline" in result.output, hooks(github.repo)) == (1, True, [])
