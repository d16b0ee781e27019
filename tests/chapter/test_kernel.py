from jupyter_client.manager import run_kernel

ASK = "from sumbook.experiments.kernel import under_papermill; print(under_papermill())"


def test_a_real_kernel_tells_an_unattended_client_from_a_person():
    said = []

    def hear(message):
        if message["msg_type"] == "stream":
            said.append(message["content"]["text"])

    with run_kernel() as client:
        for attended in (True, False):
            client.execute_interactive(ASK, allow_stdin=attended, output_hook=hear, timeout=120)
    assert "".join(said).split() == ["False", "True"]
