import pytest

from tests.real.pds import Bluesky


class AccountContract:
    """What every account view does. A subclass supplies the `account` fixture."""

    def test_a_post_written_by_hand_is_public_until_it_is_deleted(self, account):
        post = account.write_by_hand("Xin chào", "Thế giới 🌏", slug="hello")
        assert account.public() == [post]
        assert "Xin chào" in post.title + post.text
        assert "Thế giới 🌏" in post.text
        account.delete_by_hand(post.id)
        assert account.everything() == []

    def test_a_hidden_post_is_not_counted_as_public(self, account):
        if isinstance(account, Bluesky):
            with pytest.raises(ValueError, match="no hidden posts"):
                account.write_by_hand("Secret", "Text", public=False)
        else:
            post = account.write_by_hand("Secret", "Text", public=False)
            assert account.everything() == [post]
        assert account.public() == []

    def test_a_filled_account_lists_every_post_oldest_first_until_it_is_reset(self, account):
        first = account.write_by_hand("First", "Text")
        account.fill(1200)
        posts = account.public()
        assert len({post.id for post in posts}) == len(posts) == 1201
        assert posts[0] == first
        assert "Filler 1199" in posts[-1].text
        account.reset()
        assert account.everything() == account.media() == []

    def test_the_environment_can_point_at_a_proxy(self, account):
        assert account.env("my-blog")["PRESSLINE_MY_BLOG_URL"] == account.url
        env = account.env("PRESSLINE_BLOG", "http://127.0.0.1:1")
        assert env["PRESSLINE_BLOG_URL"] == "http://127.0.0.1:1"
        assert env["PRESSLINE_BLOG_TOKEN"] == account.token
        assert env.get("PRESSLINE_BLOG_USER") == account.user
