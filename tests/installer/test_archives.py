"""How an archive is asked for."""

import base64

import pytest

from rocmenv.installer import archives


@pytest.mark.parametrize(("login", "sent"), [("me:p%40ss", b"me:p@ss"), ("token", b"token:")])
def test_a_mirrors_login_is_sent_as_user_and_password(login, sent):
    request = archives._request(f"https://{login}@mirror.example/a.tar")

    assert request.full_url == "https://mirror.example/a.tar"
    assert request.get_header("Authorization") == f"Basic {base64.b64encode(sent).decode()}"
