import pytest
import torch

from sumbook.display.pages.nallapati2016 import switch_figure, switching
from sumbook.experiments.runs.writer import Writer


@pytest.mark.parametrize("logit", [-9.0, 1.0, 9.0])
def test_the_figure_reads_the_switch(logit, untrained, toy):
    writer = untrained("nallapati2016", "words-lvt2k-ptr", min_length=3)
    writer.network.switch.v.weight.data.zero_()
    writer.network.switch.v.bias.data.fill_(logit)
    story = switching(writer, toy[3][0])
    assert len(story["steps"]) >= 3 and story["unknown"] == [0, 3]
    for step in story["steps"]:
        assert step["switch"] == pytest.approx(1 - torch.tensor(logit).sigmoid().item(), abs=1e-3)
        best = max(step["attention"]) * step["switch"]
        assert step["point"][0][1] == pytest.approx(best, abs=2e-3)
        assert step["pointed"] == (logit < 0) or logit == 1


def test_the_figure_opens_on_a_copied_word_that_its_panels_rank_first():
    first = switch_figure(Writer.load("nallapati2016", device="cpu")).data["stories"][0]
    step = first["steps"][first["opening"]]
    likeliest, _ = max(step["generate"] + step["point"], key=lambda action: action[1])
    assert step["pointed"] and likeliest == step["word"] and step["switch"] > 0.5
