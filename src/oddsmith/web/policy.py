"""The page's content security policy, to which the server and the static site each add a little."""

# Scripts come only from the page's own address, and it can send nothing anywhere else. The editor
# and the charts write their own style elements.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'"
)


def meta_tag(policy: str) -> str:
    """A policy as a line of HTML, for where no header of ours is sent."""
    return f'<meta http-equiv="Content-Security-Policy" content="{policy}" />'
