from jupyter_client.manager import run_kernel

from sumbook.display.chapter.answers import SOLUTION

SET_UP = "from sumbook.display.chapter.answers import fold_answers\nfold_answers()"


def test_only_a_solution_s_printing_is_folded_even_if_it_fails():
    def outputs(cell):
        sent = []
        client.execute_interactive(cell, output_hook=sent.append, timeout=300)
        kinds = ("stream", "display_data", "error")
        return {m["msg_type"]: m["content"] for m in sent if m["msg_type"] in kinds}

    with run_kernel() as client:
        assert outputs(SET_UP) == outputs(SET_UP) == {}
        solved = outputs(f"{SOLUTION} 1\nprint('1 < 2')")
        assert set(solved) == {"display_data"}
        assert "</summary><pre>1 &lt; 2\n</pre>" in solved["display_data"]["data"]["text/html"]
        assert set(outputs(f"{SOLUTION} 2\nassert False")) == {"error"}
        assert outputs("print('mine')") == {"stream": {"name": "stdout", "text": "mine\n"}}
