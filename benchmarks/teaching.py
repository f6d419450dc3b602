"""Zero-shot classification and active learning through the commands: python -m benchmarks.teaching [--encoder]

A unit is correct only if it gets its publisher's exact subject name. Answers are the publisher's labels, supplied in
rounds for the first rows of questions.csv or for random units. Scores cover the units without an answer.
"""

import argparse
import json
import shutil
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from click.testing import CliRunner

from benchmarks._common import get_data_path, list_english_catalogs, measure_seconds, print_table, read_text_table
from microclust import cli, textprep
from microclust.corpora import Catalog

#: For each sampling strategy, the cumulative number of answers per subject after each round.
BUDGETS = {"questions": np.arange(1, 9) * 2.5, "random": np.arange(1, 5) * 2.5}
TIMED_BUDGET = 10


def invoke_command(*arguments: object) -> None:
    result = CliRunner().invoke(cli.main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def run_zero_shot(path: Path, directory: Path, *options: str) -> tuple[pd.DataFrame, Path]:
    """Classify a catalog by its subject names alone. Return it with row numbers as ids, and the result directory."""
    catalog = read_text_table(path).assign(id=lambda table: table.index.astype(str))
    input_path, taxonomy_path, result_directory = (directory / name for name in ("in.csv", "names.txt", "out"))
    catalog.filter(["id", *textprep.TEXT_FIELDS]).to_csv(input_path, index=False)
    taxonomy_path.write_text("\n".join(sorted(catalog["subject"].unique())), "utf-8")
    invoke_command("run", input_path, "--taxonomy", taxonomy_path, "--out", result_directory, "--direct", *options)
    return catalog, result_directory


def score_result(catalog: pd.DataFrame, result_directory: Path, answered_rows: list[int]) -> dict[str, float]:
    """Return the accuracy. With an estimate, add the coverage of its interval and the calibration error."""
    units = pd.read_parquet(result_directory / "units.parquet").drop(answered_rows)
    is_correct = units["cluster_name"] == catalog["subject"].drop(answered_rows)
    scores = {"accuracy": 100 * is_correct.mean()}
    if estimate := json.loads((result_directory / "run.json").read_bytes())["estimate"]:
        quintiles = pd.qcut(units["confidence"].rank(method="first"), 5)
        scores["coverage"] = estimate["low"] <= is_correct.mean() <= estimate["high"]
        scores["calibration error"] = (units["confidence"] - is_correct).groupby(quintiles).mean().abs().mean()
    return scores


def run_active_learning(
    catalog: pd.DataFrame, result_directory: Path, strategy: str, budgets: np.ndarray
) -> list[dict]:
    """Apply answers up to each budget and retrain. Return the scores of each round."""
    answered_rows, rounds, answers_path = [], [], result_directory.with_name("answers.csv")
    for budget in budgets:
        if strategy == "questions":
            candidates = read_text_table(result_directory / "questions.csv")["id"].astype(int).tolist()
        else:
            candidates = catalog.drop(answered_rows).sample(frac=1, random_state=0).index.tolist()
        rows = candidates[: round(budget * catalog["subject"].nunique()) - len(answered_rows)]
        catalog.loc[rows, ["id", "subject"]].rename(columns={"subject": "answer"}).to_csv(answers_path, index=False)
        invoke_command("apply", result_directory, answers_path)
        invoke_command("learn", result_directory)
        answered_rows += rows
        rounds.append(
            {"strategy": strategy, "answers": budget} | score_result(catalog, result_directory, answered_rows)
        )
    return rounds


def measure_catalog(path: Path, use_encoder: bool) -> pd.DataFrame:
    """Return the zero-shot scores and, unless `use_encoder`, the scores of each strategy's rounds."""
    with TemporaryDirectory() as directory:
        catalog, result_directory = run_zero_shot(path, Path(directory), *(["--encoder"] if use_encoder else []))
        rounds = [{"strategy": "questions", "answers": 0.0} | score_result(catalog, result_directory, [])]
        if not use_encoder:
            for strategy, budgets in BUDGETS.items():
                copy = shutil.copytree(result_directory, Path(directory, strategy))
                rounds += run_active_learning(catalog, copy, strategy, budgets)
    return pd.DataFrame(rounds).assign(set=path.parent.name, catalog=path.stem)


def score_nearest_name(path: Path) -> dict[str, object]:
    """Score BERTopic's zero-shot rule, which selects the nearest name, on the embeddings of microclust's encoder."""
    catalog, encoder = read_text_table(path), textprep.Encoder(textprep.ENGLISH_ENCODER)
    units, names = Catalog.from_data(catalog.filter(textprep.TEXT_FIELDS)).units, catalog["subject"].unique()
    embeddings = textprep.embed_units(units, textprep.clean_fields(units), encoder)
    nearest = (embeddings @ encoder.encode(list(names)).T).argmax(axis=1)
    return {"set": path.parent.name, "accuracy": 100 * np.mean(names[nearest] == catalog["subject"])}


def measure_speed(path: Path) -> pd.DataFrame:
    with TemporaryDirectory() as directory:
        catalog, result_directory = run_zero_shot(path, Path(directory))
        run_active_learning(catalog, result_directory, "questions", np.array([TIMED_BUDGET]))
        run_arguments = ("run", Path(directory, "in.csv"), "--out", Path(directory, "first"), "--direct")
        times = {
            "first run": measure_seconds(lambda: invoke_command(*run_arguments)),
            "learn": measure_seconds(lambda: invoke_command("learn", result_directory)),
        }
    return pd.DataFrame({"seconds": times})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", action="store_true", help="zero-shot only, with the encoder, against BERTopic")
    use_encoder, paths = parser.parse_args().encoder, list_english_catalogs()
    with get_context("spawn").Pool(1 if use_encoder else 2) as pool:
        rounds = pd.concat(pool.starmap(measure_catalog, [(path, use_encoder) for path in paths], chunksize=1))
    print_table("Zero-shot accuracy", rounds.query("answers == 0").set_index("catalog")[["accuracy"]])
    print_table("Accuracy by answers per subject", rounds.pivot_table("accuracy", ["set", "strategy"], "answers"))
    if use_encoder:
        print_table("BERTopic's zero-shot rule", pd.DataFrame(map(score_nearest_name, paths)).groupby("set").mean())
        return
    estimates = rounds.dropna(subset="coverage")[["coverage", "calibration error"]].astype(float)
    print_table("The accuracy estimate", estimates.agg(["count", "mean"]), 3)
    print_table("Speed on oak_lessons", measure_speed(get_data_path("catalogs/oak_lessons.csv.gz")), 2)


if __name__ == "__main__":
    main()
