"""The marks of subwords and chat templates. The texts are model-written."""

import pytest

from sumbook import UserError, score
from sumbook.scoring.protocols import PROTOCOLS

PLAIN = "Rain closes harbour at 5"
MARKED = [
    "▁Rain ▁clos es ▁harb our ▁at ▁ 5 </s>",
    "▁Rain▁closes▁harbour▁at▁5",
    "Rain close ##s harbour at 5",
    "[CLS] Rain clos ##es harb ##our at 5 [SEP] [PAD]",
    "Rain clos@@ es harb@@ our at 5@@",
    "Rain</w> clos es</w> harb our</w> at</w> 5</w>",
    "Rain clos ￭es harb￭ our at 5",
    f"<extra_id_0> {PLAIN}<extra_id_1>",
    f"{PLAIN}<|im_end|>",
    f"{PLAIN}<｜end▁of▁sentence｜>",
    f"{PLAIN}<|eot_id|><|start_header_id|>assistant<|end_header_id|>",
    f"<|im_start|>user\nSum it up.<|im_end|>\n<|im_start|>assistant\n{PLAIN}<|im_end|>",
    f"<bos><start_of_turn>user Sum it up.<end_of_turn><start_of_turn>model {PLAIN}<end_of_turn>",
    f"<|system|>Be brief.<|end|><|user|>Sum it up.<|end|><|assistant|>{PLAIN}<|end|>",
    f"<s>[INST] Sum it up. [/INST] {PLAIN}</s>",
    f"### Instruction: Sum it up. ### Response: {PLAIN}",
    f"<|header_start|>user<|header_end|>Sum.<|eot|><|header_start|>assistant<|header_end|>{PLAIN}",
    f"<|start_of_role|>user<|end_of_role|>Sum.<|start_of_role|>assistant<|end_of_role|>{PLAIN}",
    f"<BOS_TOKEN><|USER_TOKEN|>Sum it up.<|END_OF_TURN_TOKEN|><|CHATBOT_TOKEN|>{PLAIN}",
    f"system\nYou are an assistant\nuser\nSum it up.\nassistant\n{PLAIN}",
    f"A chat. USER: Sum it up. ASSISTANT: {PLAIN}",
    f"[THINK]Rain.[/THINK]{PLAIN} [end of text]",
    f"<thinking>Rain.</thinking><answer>{PLAIN}</answer>",
    f"</s>en_XX {PLAIN}</s>",
    f"eng_Latn {PLAIN}",
    f"__en__ {PLAIN}",
    f"<start> {PLAIN} <end>",
    f"[START] {PLAIN} [STOP]",
    f"sostok {PLAIN} eostok",
    f"<think>It is about rain.</think>\n\n{PLAIN}",
    f"<|channel|>analysis<|message|>Rain.<|end|><|start|>assistant<|channel|>final<|message|>{PLAIN}",
]


@pytest.mark.parametrize("text", MARKED)
def test_no_mark_is_a_word_on_either_side(text):
    for protocol in PROTOCOLS:
        plain = score([PLAIN], [[PLAIN]], protocol=protocol)
        assert score([text], [[PLAIN]], protocol=protocol) == plain
        assert score([PLAIN], [[text]], protocol=protocol)["rouge2"]["score"] == 100


@pytest.mark.parametrize("text", ["Rain Ġclos es Ġharb our Ġat Ġ5", "▁Caf <0xC3> <0xA9> ▁shuts"])
def test_a_tokenizer_s_bytes_are_refused_by_their_mark(text):
    with pytest.raises(UserError, match=r"The mark (Ġ|<0xC3>) "):
        score([text], [[PLAIN]])


@pytest.mark.parametrize(
    "text", ["the ##ers win by ## points", "wins ##th title", "Il-port jagħlaq f' Ġunju", "a <|> b"]
)
def test_what_only_resembles_a_mark_stays(text):
    assert score([text], [["a"]])["length"]["score"] == len(text.split())


@pytest.mark.parametrize(
    "text",
    [
        f"{PLAIN}<|im_end|><|im_start|>user\nMore?<|im_end|><|im_start|>assistant\nNo.",
        f"<|user|>Sum it up.<|assistant|>Sun opens port<|user|>And this.<|assistant|>{PLAIN}",
        f"{PLAIN}<|eot_id|><|start_header_id|>assistant<|end_header_id|>I hope that helps.",
        f"<s>[INST] Sum it up. [/INST] Sun opens port</s><s>[INST] And this. [/INST] {PLAIN}",
        f"### Instruction: Sum. ### Response: {PLAIN} ### Instruction: More. ### Response: No.",
        f"user\nSum it up.\nassistant\n{PLAIN}\nuser\nMore?\nassistant\nNo.",
        f"USER: Sum it up. ASSISTANT: {PLAIN} USER: More? ASSISTANT: No.",
        f"Sum it up.<|assistant|>{PLAIN}",
    ],
)
def test_a_row_with_two_answers_is_refused(text):
    with pytest.raises(UserError, match="Row 2 has several turns"):
        score([PLAIN, text], [[PLAIN], [PLAIN]])
