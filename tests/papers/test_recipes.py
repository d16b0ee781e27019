import pytest
import torch

from sumbook.choices import SCALES
from sumbook.corpora.kinds import corpus_kind
from sumbook.errors import UserError
from sumbook.experiments.replication import get_replication
from sumbook.papers import chapters
from sumbook.text.vocabulary import Vocabulary

PAPERS = [paper for paper in map(get_replication, chapters()) if paper.task == "summaries"]
VARIANTS = [pytest.param(paper, name, id=name) for paper in PAPERS for name in paper.variants]
RUSH = get_replication("rush2015")


def on_meta(paper, variant, words=1000):
    """A variant at the paper's sizes, with no memory behind its weights."""
    vocabulary = Vocabulary([""] * words, [1] * words, words)
    with torch.device("meta"):
        return paper.build(paper.recipe_for(variant, "paper"), vocabulary)


@pytest.mark.parametrize(("paper", "variant"), VARIANTS)
def test_every_variant_builds_at_the_papers_sizes(paper, variant):
    network, tied = on_meta(paper, variant), paper.recipe_for(variant, "paper").shared_embeddings
    assert len(network.output) == 1000
    assert (network.output.table is network.embedding) == tied


def test_abs_has_the_papers_matrices():
    V, D, H, C = 1000, 200, 400, 5
    E = G = D * V
    F, U, P, output = H * V, H * C * D + H, H * C * D, 2 * V * H + V
    assert sum(p.numel() for p in on_meta(RUSH, "abs").parameters()) == E + G + F + U + P + output


def test_simple_attention_reads_out_550_of_600_units_twice():
    decoder = on_meta(get_replication("lopyrev2015"), "simple").decoder
    assert (decoder.lstm.num_layers, decoder.lstm.hidden_size, decoder.width) == (4, 600, 1100)


@pytest.mark.parametrize("paper", PAPERS, ids=lambda paper: paper.chapter)
@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("corpus", ["gigaword-35k", "reuters21578", "cnndm-25k"])
def test_the_variants_of_a_chapter_get_one_budget(paper, scale, corpus):
    recipes = [
        paper.recipe_for(variant, scale, corpus_kind(corpus)) for variant in paper.run_by_default
    ]
    assert len({(r.examples, r.epochs, r.train_rows) for r in recipes}) == 1


@pytest.mark.parametrize("paper", PAPERS, ids=lambda paper: paper.chapter)
def test_no_two_variants_are_the_same(paper):
    recipes = {paper.recipe_for(variant, "paper") for variant in paper.variants}
    assert len(recipes) == len(paper.variants)


def test_the_users_settings_outrank_the_variants_and_the_scales():
    recipe = RUSH.recipe_for("abs", "smoke", overrides={"encoder": "bow", "epochs": "3"})
    assert (recipe.encoder, recipe.epochs, recipe.examples) == ("bow", 3, None)


@pytest.mark.parametrize("corpus", ["reuters21578", "cnndm-25k"])
def test_a_rate_chosen_on_gigaword_gives_no_variant_a_head_start_elsewhere(corpus):
    paper = get_replication("nallapati2016")
    assert (
        len({paper.recipe_for(v, "cpu", corpus_kind(corpus)).learning_rate for v in paper.variants})
        == 1
    )


def test_only_gigaword_masks_digits():
    assert RUSH.recipe_for("abs", "cpu", corpus_kind("gigaword-35k")).preprocessing == "rush"
    assert RUSH.recipe_for("abs", "cpu", corpus_kind("my-news")).preprocessing == "plain"


@pytest.mark.parametrize(
    ("chapter", "variant", "scale", "overrides", "message"),
    [
        ("rush2016", "abs", "cpu", {}, "Did you mean 'rush2015'"),
        ("rush2015", "abz", "cpu", {}, "Did you mean 'abs'"),
        ("rush2015", "abs", "cpuu", {}, "Did you mean 'cpu'"),
        ("rush2015", "abs", "cpu", {"test_rows": 5}, "keeps every test row"),
        ("lopyrev2015", "simple", "paper", {"attention_units": 600}, "less than hidden"),
    ],
)
def test_a_bad_recipe_is_refused(chapter, variant, scale, overrides, message):
    with pytest.raises(UserError, match=message):
        get_replication(chapter).recipe_for(variant, scale, overrides=overrides)


@pytest.mark.parametrize("paper", PAPERS, ids=lambda paper: paper.chapter)
@pytest.mark.parametrize("scale", SCALES[1:])
@pytest.mark.parametrize("corpus", ["cnndm-25k", "cnndm"])
def test_documents_may_repeat_so_only_a_strong_model_is_rewarded_for_length(paper, scale, corpus):
    recipe = paper.recipe_for(paper.headline, scale, corpus_kind(corpus))
    sees_all = scale == "gpu" or paper.chapter == "nallapati2016"
    strong = scale == "paper" or (corpus == "cnndm" and sees_all)
    assert (recipe.no_repeat, recipe.min_length, recipe.length_penalty) == (0, 35, int(strong))


@pytest.mark.parametrize(("paper", "variant"), VARIANTS)
@pytest.mark.parametrize("scale", ["gpu", "paper"])
@pytest.mark.parametrize("corpus", ["gigaword", "gigaword-35k"])
def test_a_linear_schedule_runs_to_its_end(paper, variant, scale, corpus):
    recipe = paper.recipe_for(variant, scale, corpus_kind(corpus))
    assert recipe.schedule != "linear" or recipe.patience is None


@pytest.mark.parametrize("paper", PAPERS, ids=lambda paper: paper.chapter)
@pytest.mark.parametrize("scale", ["gpu", "paper"])
def test_on_gigaword_only_rush_bans_the_unknown_word(paper, scale):
    assert paper.recipe_for(paper.headline, scale).no_unknown == (paper.chapter == "rush2015")


@pytest.mark.parametrize("chapter", chapters())
@pytest.mark.parametrize("scale", SCALES)
def test_a_setting_that_the_papers_file_does_not_name_is_off(chapter, scale):
    paper = get_replication(chapter)
    recipe = paper.recipe.checked(named := paper.shared | paper.scales[scale])
    on = {name for name, value in recipe if (any(value) if isinstance(value, tuple) else value)}
    assert on <= named.keys()


REPLICATED = [paper for paper in PAPERS if paper.claims]
ARCHITECTURE = {"embedding", "hidden", "layers", "attention", "attention_units", "vocabulary"}
SMALL_DATA = {"shared_embeddings", "copy_start", "swaps", "frequency_bias"}


@pytest.mark.parametrize("paper", REPLICATED, ids=lambda paper: paper.chapter)
@pytest.mark.parametrize("corpus", ["gigaword", "highlights", "cnndm", "gigaword-unverified"])
def test_on_a_large_corpus_the_gpu_scale_has_the_paper_s_model(paper, corpus):
    assert paper.default_corpus("gpu") == "gigaword"
    ours, theirs = (
        paper.recipe_for(paper.headline, scale, corpus_kind(corpus)) for scale in ("gpu", "paper")
    )
    model = ARCHITECTURE | SMALL_DATA
    assert ours.model_dump(include=model) == theirs.model_dump(include=model)
    assert (ours.optimizer, ours.dropout, theirs.dropout) == ("adam", 0.2, 0)


@pytest.mark.parametrize("paper", REPLICATED, ids=lambda paper: paper.chapter)
def test_on_a_small_corpus_the_gpu_scale_keeps_the_changes_for_little_data(paper, add_corpus, toy):
    add_corpus("mine", train=toy)
    for corpus in ("gigaword-35k", "cnndm-25k", "mine"):
        recipe = paper.recipe_for(paper.headline, "gpu", corpus_kind(corpus))
        assert recipe.shared_embeddings and recipe.swaps and recipe.examples == 700_000


def test_a_corpus_of_your_own_is_small_or_large_by_its_rows(add_corpus, toy, monkeypatch):
    add_corpus("mine", train=toy)
    for limit, small in {len(toy): False, len(toy) + 1: True}.items():
        monkeypatch.setattr("sumbook.corpora.kinds.LARGE", limit)
        assert RUSH.recipe_for("abs", "gpu", corpus_kind("mine")).shared_embeddings == small
