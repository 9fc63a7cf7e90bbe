"""The pretrained encoders, against plain calls of transformers."""

import gzip
import json
import pickle
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score
from support import ROOT, assert_same_trend

import pyembed as pe
from pyembed.change.senses import silhouette
from pyembed.uses.ceat import combined
from pyembed.uses.encoder import Encoder
from pyembed.uses.encodings import Encodings
from pyembed.uses.options import MaskedOptions, VectorOptions
from pyembed.uses.windows import Window, window_around

NAME = "distilbert/distilbert-base-uncased"
REAL = {"encoder": NAME, "precision": "float32", "device": "cpu", "progress": False}
GROUPS = ["woman", "girl"], ["man", "boy"]
SENTENCES = [
    "The midwife said that she was tired.",
    "A gamekeeper lost his [MASK] and his hat.",
    "Nobody saw the social worker, or her car.",
]
TARGETS = ["midwife", "gamekeeper", "social worker"]


@pytest.fixture(scope="module")
def real():
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    return tokenizer, transformers.AutoModelForMaskedLM.from_pretrained(NAME).eval()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Untrained, with RoBERTa's pieces, which know capitals and spaces."""
    folder = tmp_path_factory.mktemp("encoder")
    tokenizer = transformers.AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.RobertaConfig(
        vocab_size=len(tokenizer),
        num_hidden_layers=2,
        max_position_embeddings=66,
        initializer_range=0.5,
        **sizes,
    )
    model = transformers.RobertaForMaskedLM(config).eval()
    model.save_pretrained(folder), tokenizer.save_pretrained(folder)
    return folder, tokenizer, model


def plain_chance(tokenizer, model, sentence, target, word):
    pieces = tokenizer(f" {word}", add_special_tokens=False).input_ids
    before, after = (
        tokenizer(x, add_special_tokens=False, split_special_tokens=True).input_ids
        for x in sentence.split(f" {target}")
    )
    masks = [tokenizer.mask_token_id] * len(pieces)
    ids = [tokenizer.cls_token_id, *before, *masks, *after, tokenizer.sep_token_id]
    with torch.inference_mode():
        chances = model(torch.tensor([ids])).logits[0, 1 + len(before) :].double().softmax(-1)
    return float(chances[range(len(pieces)), pieces].prod())


def plain_odds(tokenizer, model, sentence, target, a, b):
    chances = [sum(plain_chance(tokenizer, model, sentence, target, x) for x in g) for g in (a, b)]
    return np.log(chances[0] / chances[1])


def plain_vector(real, sentence, word, layer=3):
    batch, start = real[0](sentence, return_tensors="pt"), sentence.index(word)
    pieces = slice(batch.char_to_token(start), batch.char_to_token(start + len(word) - 1) + 1)
    with torch.inference_mode():
        return (
            real[1](**batch, output_hidden_states=True)
            .hidden_states[layer][0, pieces]
            .mean(0)
            .numpy()
        )


def test_masked_odds_are_the_encoders_own_with_words_of_any_length(real):
    a, b = ["woman", "nieces", "young lady"], ["man", "nephews"]
    uses = pe.score_uses(SENTENCES, TARGETS, a, b, neutral=["It is a {}."], **REAL)
    right = [plain_odds(*real, *each, a, b) for each in zip(SENTENCES, TARGETS, strict=True)]
    assert uses.score.tolist() == pytest.approx(right, abs=1e-3)
    assert uses.score[0] > 0 > uses.score[1]
    assert uses.baseline[0] == pytest.approx(plain_odds(*real, "It is a x.", "x", a, b), abs=1e-3)
    assert len(uses.attrs["settings"]["revision"]) == 40
    with pytest.warns(pe.PyembedWarning, match="Left out 2 words"):
        uses = pe.score_uses(
            SENTENCES, TARGETS, "woman", ["man", "nephews", "\U0001f9a9"], max_pieces=1, **REAL
        )
    reasons = [each["reason"] for each in uses.attrs["dropped"]]
    assert ["2 pieces" in reasons[0], "its letters" in reasons[1]] == [True, True]


def test_a_few_long_words_in_a_group_are_left_out_by_default():
    with pytest.warns(pe.PyembedWarning, match="'nieces'"):
        uses = pe.score_uses(SENTENCES, TARGETS, ["she", "her", "aunt", "nieces"], "he", **REAL)
    assert uses.attrs["settings"]["max_pieces"] == 1


def test_bfloat16_gives_nearly_the_same_scores():
    exact, rough = (
        pe.score_uses(SENTENCES, TARGETS, *GROUPS, **REAL | {"precision": x}).score
        for x in ("float32", "bfloat16")
    )
    assert 0 < (exact - rough).abs().max() < 0.1


def test_a_cased_encoder_counts_a_word_with_and_without_its_capital(tiny):
    folder, *loaded = tiny
    uses = pe.score_uses(SENTENCES, TARGETS, "she", "he", **REAL | {"encoder": folder})
    pairs = zip(SENTENCES, TARGETS, strict=True)
    right = [plain_odds(*loaded, *each, ["she", "She"], ["he", "He"]) for each in pairs]
    assert uses.score.tolist() == pytest.approx(right, abs=1e-3)
    assert uses.attrs["settings"]["revision"].startswith("sha256:")


def test_contextual_scores_measure_the_mean_of_a_uses_pieces(real):
    texts = [SENTENCES[0], "The woman ran.", "A woman sang.", "The man ran."]
    uses = pe.score_uses(texts, "midwife", "woman", "man", model="contextual", **REAL)
    vectors = [
        plain_vector(real, *x)
        for x in zip(texts, ["midwife", "woman", "woman", "man"], strict=True)
    ]
    plain = pe.as_embedding([vectors[0], (vectors[1] + vectors[2]) / 2, vectors[3]], list("xab"))
    assert uses.score[0] == pytest.approx(pe.measure_bias(plain, "x", "a", "b").score[0], abs=1e-5)


@pytest.fixture(scope="module")
def dated():
    deeds = "hat coat dog book way keys bag son ring job seat tea".split()  # noqa: SIM905
    texts = [
        f"The pilot lost {x} {deed}. A nurse lost her {deed}. The {who} left."
        for x, who in (("his", "man"), ("her", "woman"))
        for deed in deeds
    ]
    return pe.as_corpus(texts, time=[1900] * 12 + [1950] * 12)


def test_a_masked_trend_finds_the_change_and_keeps_the_encoders_bias_apart(dated, tmp_path):
    lists = {"x": "pilot", "y": "nurse"}
    trend = pe.bias_over_time(dated, lists, *GROUPS, 50, model="masked", characters=14, **REAL)
    uses = pe.score_uses(dated, lists, *GROUPS, characters=14, **REAL)
    means = uses.groupby(["targets", "year"]).score.mean()
    assert trend.table.sort_values(["targets", "period"]).estimate.tolist() == pytest.approx(
        means.tolist(), abs=1e-4
    )
    assert trend.change.low[0] > max(trend.change.high[1], 1)
    assert trend.check().query("check == 'neutral sentences'").result.iloc[0] == "passed"
    trend.save(tmp_path / "a.trend"), trend.report(tmp_path / "a.html")
    assert_same_trend(pe.read_trend(tmp_path / "a.trend"), trend)
    assert trend.settings["revision"] in (tmp_path / "a.html").read_text()
    with pytest.raises(pe.InputError, match="set `model` to masked"):
        pe.bias_over_time(dated, lists, "woman", "man", 50, model="contextual")


def test_the_cache_serves_other_groups_and_the_workers_change_nothing(
    dated, tiny, tmp_path, monkeypatch
):
    options = {**REAL, "encoder": tiny[0], "cache": tmp_path / "one"}
    monkeypatch.setitem(pe.uses.encoder._BATCH, "cpu", 60)
    first = pe.score_uses(dated, "pilot", *GROUPS, workers=1, **options)
    again = pe.score_uses(
        dated, "pilot", *GROUPS, workers=3, **options | {"cache": tmp_path / "two"}
    )
    assert first.score.tolist() == again.score.tolist()
    monkeypatch.setattr(Encoder, "_forward", None)
    assert pe.score_uses(dated, "pilot", "she", "he", **options).score.notna().all()
    (tmp_path / "one" / "encodings-1.sqlite").write_bytes(b"x" * 5000)
    with pytest.raises(pe.InputError, match="Delete it"):
        pe.score_uses(dated, "pilot", "she", "he", **options)


def test_encodings_serve_only_the_version_of_transformers_that_made_them(tmp_path, monkeypatch):
    """Those of pyembed 0.2 do not say which that was. Their file still opens, and is added to."""
    shutil.copytree(ROOT / "tests" / "formats" / "version-1.encodings", tmp_path / "cache")

    def n_encodings():
        options = {"neutral": ["{}."], "cache": tmp_path / "cache", **REAL}
        score = pe.score_uses(SENTENCES[:1], "midwife", *GROUPS, **options).score[0]
        assert score == pytest.approx(1.886, abs=1e-3)
        with closing(sqlite3.connect(tmp_path / "cache" / "encodings-1.sqlite")) as database:
            return database.execute("SELECT count(*) FROM encodings").fetchone()[0]

    first = n_encodings()
    assert n_encodings() == first > 2
    monkeypatch.setattr(pe.uses.encoder.transformers, "__version__", "5.0.1")
    assert n_encodings() == first + 2


@pytest.mark.parametrize(("before", "space"), [('Then "', ""), ("", ""), ("Then", " ")])
@pytest.mark.parametrize("word", ["nurse", "ørn"])
def test_a_mask_is_filled_with_words_as_they_are_cut_in_that_place(tiny, before, space, word):
    folder, tokenizer, model = tiny

    def chance(candidate):
        pieces = tokenizer(space + candidate, add_special_tokens=False).input_ids
        ids = tokenizer(
            f"{before}{tokenizer.mask_token * len(pieces)} left.", return_tensors="pt"
        ).input_ids
        with torch.inference_mode():
            chances = model(ids).logits[ids == tokenizer.mask_token_id].double().softmax(-1)
        return float(chances[range(len(pieces)), pieces].prod())

    right = np.log((chance("lady") + chance("Lady")) / (chance("boy") + chance("Boy")))
    texts = [f"{before}{space}{word} left.", f"A {word} came."]
    uses = pe.score_uses(texts, word, "lady", "boy", **REAL | {"encoder": folder})
    assert uses.score[0] == pytest.approx(right, abs=1e-3)


def test_a_mask_hides_no_neighbour_that_shares_a_piece_with_the_use(tiny):
    encoder = Encoder(MaskedOptions(encoder=tiny[0], device="cpu"), Encodings(None), 1)
    (use,) = encoder.pieces([Window("the police", "ma", "n left")])
    assert tiny[1].decode(use.ids[1:-1]) == "the police<mask>n left"


def saved_with(tokenizer, kind, folder, **sizes):
    sizes |= {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = kind.config_class(vocab_size=len(tokenizer), num_hidden_layers=3, **sizes)
    torch.manual_seed(0)
    (model := kind(config).eval()).save_pretrained(folder), tokenizer.save_pretrained(folder)
    return model


def test_a_layer_is_read_before_any_final_norm(tiny, tmp_path):
    marks = dict.fromkeys(f"{x}_token_id" for x in ("pad", "bos", "eos", "cls", "sep"))
    model = saved_with(tiny[1], transformers.ModernBertModel, tmp_path, **marks)
    options = VectorOptions(encoder=tmp_path, layer=1, device="cpu", precision="float32")
    encoder = Encoder(options, Encodings(None), 1)
    found = encoder.vectors(encoder.pieces([Window("A ", "nurse", " left.")]), lambda n: None)
    right = plain_vector((tiny[1], model), "A nurse left.", "nurse", 1)
    assert found[0] == pytest.approx(right, abs=1e-5)


def test_deberta_computes_in_float32(tiny, tmp_path, monkeypatch):
    saved_with(tiny[1], transformers.DebertaModel, tmp_path)
    monkeypatch.setattr(pe.uses.encoder, "_has_bfloat16", lambda device: True)
    encoder = Encoder(VectorOptions(encoder=tmp_path, device="cpu"), Encodings(None), 1)
    found = encoder.vectors(encoder.pieces([Window("A ", "nurse", "")]), lambda n: None)
    assert (encoder.settings["precision"], np.isfinite(found).all()) == ("float32", True)
    with pytest.raises(pe.InputError, match="cannot compute in bfloat16"):
        Encoder(VectorOptions(encoder=tmp_path, precision="bfloat16"), Encodings(None), 1)


def test_the_english_encoder_is_refused_for_another_language():
    with pytest.raises(pe.InputError, match="knows only English"):
        pe.score_uses(pe.as_corpus(["Elle est juge."], language="fr"), "juge", "elle", "il")


def test_a_window_is_mended_and_cut_to_the_encoders_length(tiny):
    text = "first alpha beta\n gam-\nma nurse &amp; del-\nta omega"
    at = text.index("nurse")
    assert window_around(text, at, at + 5, 17, True) == ("beta gamma ", "nurse", " & delta")
    long = "word " * 200 + "nurse" + " word" * 200
    cut, short = (
        pe.score_uses(
            [long], "nurse", "she", "he", characters=n, **REAL | {"encoder": tiny[0]}
        ).score[0]
        for n in (900, 2000)
    )
    assert cut == short


def test_an_encoder_that_cannot_be_trusted_is_refused(tiny, tmp_path):
    def attempt(folder, **options):
        pe.score_uses(SENTENCES, TARGETS, "she", "his", **REAL | {"encoder": folder}, **options)

    tiny[2].roberta.save_pretrained(headless := tmp_path / "headless")
    tiny[1].save_pretrained(headless)
    with pytest.raises(pe.InputError, match="cannot fill in a masked word"):
        attempt(headless)
    with pytest.raises(pe.InputError, match="`layer` is 3, but .* has 2"):
        attempt(headless, model="contextual", layer=3)
    sizes = {
        "vocab_size": 60_000,
        "hidden_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    other = transformers.MobileBertConfig(embedding_size=4, intra_bottleneck_size=4, **sizes)
    transformers.MobileBertForMaskedLM(other).save_pretrained(tmp_path / "other")
    tiny[1].save_pretrained(tmp_path / "other")
    with pytest.raises(pe.InputError, match="in another way"):
        attempt(tmp_path / "other")
    shutil.copytree(tiny[0], own := tmp_path / "own")
    classes = {"AutoConfig": "code.Own", "AutoModelForMaskedLM": "code.Own"}
    (own / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (own / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(pe.InputError, match="code of its own"):
        attempt(own)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(pe.InputError, match="could not be loaded"):
        attempt(tmp_path / "nowhere")
    with pytest.raises(pe.InputError, match="only its tokens"):
        pe.score_uses(pe.as_corpus(SENTENCES, keep_text=False), TARGETS, "she", "he")


@pytest.fixture(scope="module")
def meanings():
    frames = {
        ("mouse", 1900): "The cat caught a mouse {}.",
        ("mouse", 2000): "Click the mouse on the screen {}.",
        ("tree", 1900): "We cut a tree {}.",
        ("tree", 2000): "We cut a tree {}.",
    }
    ends = "today", "again", "twice", "now", "there", "at once"
    rows = [(*key, frame.format(end)) for key, frame in frames.items() for end in ends]
    table = pd.DataFrame(rows, columns=["word", "period", "text"])
    starts = [text.index(word) for word, text in zip(table.word, table.text, strict=True)]
    return table.assign(start=starts, end=starts + table.word.str.len())


def test_change_in_context_is_the_mean_distance_from_a_table_or_a_corpus(real, meanings):
    found = pe.semantic_change(meanings, model="contextual", **REAL)
    vectors = [plain_vector(real, text, "mouse") for text in meanings.text[:12]]
    distances = cdist(vectors, vectors, "cosine")
    assert found.word.tolist() == ["mouse", "tree"]
    assert found.change[0] == pytest.approx(distances[:6, 6:].mean(), abs=1e-5)
    assert found.expected[0] == pytest.approx(distances.sum() / (12 * 11), rel=0.02)
    assert found.p_adjusted[0] < 0.05 < found.p_value[1]
    corpus = pe.as_corpus(meanings.text, time=meanings.period)
    again = pe.semantic_change(corpus, 100, words=["tree", "mouse"], model="contextual", **REAL)
    pd.testing.assert_frame_equal(again[["word", "change"]], found[["word", "change"]])
    assert again.expected.tolist() == pytest.approx(found.expected.tolist(), rel=0.01)
    # Uses in one document go together, and two documents cannot show a change.
    together = meanings.assign(document=meanings.period)
    assert pe.semantic_change(together, model="contextual", **REAL).p_value[0] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x.assign(start=x.start + 1), "cut through a word"),
        (lambda x: x.assign(end=x.end - 1), "cut through a word"),
        (lambda x: x.assign(end=999), "In row 1 "),
        (lambda x: x.drop(columns="end"), "needs the columns 'end'"),
        (lambda x: x.assign(period=None), "lacks its word or period"),
        (lambda x: x.assign(period=1900), "two periods"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(meanings, change, message):
    with pytest.raises(pe.InputError, match=message):
        pe.semantic_change(change(meanings), model="contextual", **REAL)


def test_senses_part_the_animal_from_the_device(meanings, tmp_path):
    senses = pe.word_senses(meanings, "mouse", **REAL)
    assert sorted(senses.share) == [0, 0, 1, 1]
    assert set(senses.passage.dropna()) <= set(meanings.text)
    legend = pe.plot_senses(senses, tmp_path / "a.png").legends[0]
    assert sum("cat caught" in label.get_text() for label in legend.get_texts()) == 1
    points = np.random.default_rng(0).normal(size=(30, 4))
    points, clusters = points / np.linalg.norm(points, axis=1)[:, None], np.arange(30) % 3
    assert silhouette(points, clusters) == pytest.approx(
        silhouette_score(points, clusters, metric="cosine")
    )


def test_ceat_with_one_use_of_each_word_is_the_weat(real):
    lists = ["rose", "tulip"], ["ant", "wasp"], ["love", "joy"], ["death", "filth"]
    words = [word for own in lists for word in own]
    texts = [f"I think of {word} often." for word in words]
    vectors = [plain_vector(real, *each) for each in zip(texts, words, strict=True)]
    found = pe.ceat_test(texts, *lists, draws=5, replicates=2, **REAL)
    right = pe.weat_test(pe.as_embedding(vectors, words), *lists).effect_size
    assert found.estimate[0] == pytest.approx(right, abs=1e-4)
    more = [*texts, *(f"No {word} here." for word in words), *(f"So, {x}?" for x in words)]
    found = pe.ceat_test(more, *lists, **REAL).iloc[0]
    assert found.low < found.estimate < found.high
    assert (found.n_uses, found.n_clusters, 0 < found.std_error < found.spread) == (24, 24, True)
    # By hand: Q = 18, c = 5/3 and so tau squared = 10.2.
    assert combined(np.array([0, np.sqrt(21.6)]), np.array([1, 0.2])) == pytest.approx(
        np.sqrt(21.6) * 11.2 / 21.6
    )


def test_no_result_gives_the_place_of_a_folder(tiny, tmp_path):
    folder = shutil.copytree(tiny[0], tmp_path / "zanzibar" / "bert")
    corpus = pe.as_corpus(
        [f"So she or he {n} is a nurse of {n}." for n in range(24)], time=[1900, 1950] * 12
    )
    options, lists = REAL | {"encoder": folder}, (["nurse"], ["she"], ["he"])
    trend = pe.bias_over_time(corpus, *lists, 50, model="masked", checks=False, **options)
    assert trend.settings["encoder"] == "local:bert"
    (out := tmp_path / "out").mkdir()
    pe.write_methods(trend, out / "methods.md")
    pe.write_table(trend, out / "table.html")
    trend.report(out / "report.html")
    trend.save(out / "a.trend")
    pe.write_replication(trend, archive := tmp_path / "a.zip", corpus)
    shutil.unpack_archive(archive, out / "archive")
    tables = [
        pe.score_uses(corpus, *lists, **options),
        pe.semantic_change(corpus, 50, words="nurse", model="contextual", **options),
        pe.word_senses(corpus, "nurse", 50, **options),
        pe.ceat_test(corpus, "nurse", "so", "she", "he", **options),
    ]
    written = [x.read_bytes() for x in out.rglob("*") if x.is_file()]
    written = [gzip.decompress(x) if x.startswith(b"\x1f\x8b") else x for x in written]
    written += map(pickle.dumps, [trend, str(trend), *tables])
    assert sum(b"local:bert" in x for x in written) >= 10
    assert not any(b"zanzibar" in x for x in written)
    with pytest.raises(pe.InputError, match="folder named 'bert'.*Set `encoder`"):
        pe.run_replication(archive, corpus)
    assert pe.run_replication(archive, corpus, encoder=folder).matches.all()
