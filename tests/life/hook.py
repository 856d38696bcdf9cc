"""A blog whose one destination is a webhook."""

from standardwebhooks import Webhook

SECRET = "whsec_cHJlc3NsaW5lLXRlc3Qta2V5LTI0LWJ5dGVz"
CONFIG = "drafts: drafts\nurl: https://example.com/{slug}/\ndestinations:\n  hook: {type: webhook}\n"


def verified(receiver):
    return [Webhook(SECRET).verify(call.body, dict(call.headers)) for call in receiver.calls]
