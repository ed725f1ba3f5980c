"""Changes to files that are not rocmenv's."""


def test_a_rewrite_leaves_an_editors_backup_alone(module_util, tmp_path):
    (tmp_path / "sources.list").write_text("now")
    (tmp_path / "sources.list~").write_text("backup")
    module_util("aside").rewrite(str(tmp_path / "sources.list"), [b"new"])
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "sources.list": "new",
        "sources.list~": "backup",
    }
