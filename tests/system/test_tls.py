"""TLS on the STOMP, HTTP and admin listeners, with real clients."""

import queue
import random
import shutil
import socket
import ssl
import subprocess

import pytest
import stomp

import applications
from certificates import openssl, self_signed
from conftest import managed_cluster
from harness import PATIENCE, wait_until, weir

PORTS = {"stomp": 2, "http": 4, "admin": 5}
SETTINGS = "tls: {certificate: cert.pem, key: key.pem}\n"


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """A folder with NAME.cert and NAME.key for one, two and expired."""
    folder = tmp_path_factory.mktemp("pairs")
    for name in "one", "two":
        self_signed(folder, name)
    openssl("x509", "-in", folder / "two.cert", "-key", folder / "two.key", "-days", -1,
            "-out", folder / "expired.cert")
    openssl("pkey", "-in", folder / "one.key", "-aes128", "-passout", "pass:locked",
            "-out", folder / "locked.key")
    openssl("genpkey", "-algorithm", "ed25519", "-out", folder / "other.key")
    return folder


def place(cluster, pairs, certificate, key):
    shutil.copy(pairs / f"{certificate}.cert", cluster.home / "b1/cert.pem")
    shutil.copy(pairs / f"{key}.key", cluster.home / "b1/key.pem")


def make(cluster, settings):
    cluster.up("--store", "memory")
    cluster.down()
    with (cluster.home / "b1/broker.yaml").open("a") as file:
        file.write(settings)


@pytest.fixture(scope="module")
def shared(tmp_path_factory, pairs):
    with managed_cluster(tmp_path_factory.mktemp("tls")) as cluster:
        make(cluster, SETTINGS)
        place(cluster, pairs, "one", "one")
        cluster.up()
        yield cluster


@pytest.fixture
def secure(shared, pairs):
    place(shared, pairs, "one", "one")
    return shared


def reach(cluster, listener):
    return socket.create_connection(("127.0.0.1", cluster.port + PORTS[listener]), PATIENCE)


def shake(cluster, pairs, listener, version=None):
    context = ssl.create_default_context(cafile=pairs / "one.cert")
    context.load_verify_locations(pairs / "two.cert")
    if version:
        context.set_ciphers("ALL:@SECLEVEL=0")
        context.minimum_version = context.maximum_version = version
    with reach(cluster, listener) as plain:
        return context.wrap_socket(plain, server_hostname="127.0.0.1", suppress_ragged_eofs=False)


def names_served(cluster, pairs):
    names = set()
    for listener in PORTS:
        with shake(cluster, pairs, listener) as connection:
            names.add(connection.getpeercert()["subject"][0][0][1])
    return names


def curl(cluster, pairs, listener, path, *options, body=None):
    url = f"https://127.0.0.1:{cluster.port + PORTS[listener]}{path}"
    command = ["curl", "-sSf", "--noproxy", "*", "--cacert", pairs / "one.cert", *options, url]
    return subprocess.run(command, input=body, capture_output=True, timeout=PATIENCE).stdout


@pytest.mark.filterwarnings("ignore:ssl.PROTOCOL_TLS")
def test_stomp_carries_messages_of_any_size(secure, pairs):
    received = queue.Queue()

    class Listener(stomp.ConnectionListener):
        def on_message(self, frame):
            received.put(frame.body)

    hosts = [secure.address("stomp")]
    client = stomp.Connection12(hosts, auto_decode=False)
    client.set_ssl(hosts, ca_certs=str(pairs / "one.cert"), ssl_version=ssl.PROTOCOL_TLS_CLIENT)
    client.set_listener("", Listener())
    client.connect(wait=True)
    seeded = random.Random(6)
    sizes = [1, 16383, 16384, 16385, 3_000_000] + [seeded.randrange(70_000) for _ in range(30)]
    bodies = [seeded.randbytes(size) for size in sizes]
    for body in bodies:
        client.send("/queue/SAFE", body)
    client.subscribe("/queue/SAFE", "1")
    assert [received.get(timeout=PATIENCE) for _ in bodies] == bodies
    client.disconnect()


def test_curl_calls_a_flow_and_a_probe(secure, pairs, tmp_path):
    statement = 'SET body = InputRoot.HTTPInputHeader."X-Scheme";'
    files = {
        "echo.flow.yaml": """nodes:
          echo: {type: HTTPInput, path: /echo, out: reply}
          ask: {type: HTTPInput, path: /scheme, out: tell}
          tell: {type: Compute, module: tell, out: reply}
          reply: {type: HTTPReply}
        """,
        "tell.esql": applications.module("tell", statement),
    }
    applications.deploy(secure, applications.write(tmp_path, "echo", files))
    wait_until(lambda: curl(secure, pairs, "http", "/echo", "-d", "x") == b"x", "the route")
    body = random.Random(7).randbytes(5_000_000)
    assert curl(secure, pairs, "http", "/echo", "--data-binary", "@-", body=body) == body
    assert curl(secure, pairs, "http", "/scheme", "-d", "x") == b"https"
    assert b"leader: yes" in curl(secure, pairs, "admin", "/readyz")


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
@pytest.mark.parametrize("listener", PORTS)
def test_only_tls_1_2_and_later_are_spoken(secure, pairs, listener):
    with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
        shake(secure, pairs, listener, ssl.TLSVersion.TLSv1_1)
    with reach(secure, listener) as plain:
        plain.sendall(b"CONNECT\naccept-version:1.2\nhost:x\n\n\0")
        assert plain.makefile("rb").read()[:1] in (b"", b"\x15")  # nothing, or an alert
    for version in ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3:
        with shake(secure, pairs, listener, version) as connection:
            connection.sendall(b"NONSENSE\n\n\0")
            # Read up to a proper close_notify: a bare end of the socket would raise.
            assert connection.makefile("rb").read().startswith((b"ERROR", b"HTTP/1.1 400"))


def test_no_ticket_follows_the_handshake(secure, pairs):
    with shake(secure, pairs, "stomp", ssl.TLSVersion.TLSv1_3) as connection:
        connection.sendall(b"CONNECT\naccept-version:1.2\nhost:x\n\n\0")
        assert connection.recv(99).startswith(b"CONNECTED")
        assert not connection.session.has_ticket


def test_a_changed_certificate_is_used_and_a_bad_one_is_not(secure, pairs):
    pids = secure.pids()
    with shake(secure, pairs, "stomp") as earlier:
        assert names_served(secure, pairs) == {"one"}
        for certificate, cause in ("two", "does not match"), ("expired", "it has expired"):
            place(secure, pairs, certificate, "one" if certificate == "two" else "two")
            assert names_served(secure, pairs) == names_served(secure, pairs) == {"one"}
            assert secure.log().count(cause) == len(PORTS)
        place(secure, pairs, "two", "two")
        assert names_served(secure, pairs) == {"two"}

        earlier.sendall(b"CONNECT\naccept-version:1.2\nhost:x\n\n\0")
        assert earlier.recv(99).startswith(b"CONNECTED")
    assert secure.pids() == pids


def test_files_that_cannot_be_used_are_refused_with_the_cause(new_cluster, pairs):
    cluster = new_cluster()
    make(cluster, "tls:\n  certificate: cert.pem\n  key: key.pem\n  listeners: [stomp]\n")
    home = cluster.home / "b1"

    def refusal():
        return weir("start", home, status=2).stderr

    assert f"certificate {home}/cert.pem: No such file" in refusal()
    for key, cause in ("two", "not match"), ("other", "not match"), ("locked", "has a passphrase"):
        place(cluster, pairs, "one", key)
        assert cause in refusal()
    place(cluster, pairs, "one", "one")
    (home / "key.pem").chmod(0o644)
    assert "key.pem: other users can read" in refusal()
    assert "key.pem: other users can read" in cluster.up(status=1).stderr
    (home / "key.pem").chmod(0o640)
    (home / "cert.pem").write_text("not a certificate")
    assert "no certificate in PEM form" in refusal()

    # As an editor on Windows would save it.
    (home / "cert.pem").write_text((pairs / "one.cert").read_text(), "utf-8-sig", newline="\r\n")
    cluster.up()
    shake(cluster, pairs, "stomp").close()
    with reach(cluster, "admin") as plain:
        plain.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
        assert plain.recv(99).startswith(b"HTTP/1.1 200")


def test_a_link_to_the_console_is_https(secure):
    assert secure.weir("console").stdout.startswith(f"https://127.0.0.1:{secure.port + 5}/#ticket=")
