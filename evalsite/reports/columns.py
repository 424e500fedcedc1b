"""A dataset's further columns, as frames to join to results."""

import pandas as pd

from analysis.studies.subgroups.groups import PREFIX
from evalsite.corpus.columns import stored_columns
from evalsite.corpus.models import Dataset


def columns_frame(dataset: Dataset, ref_ids: list[str]) -> pd.DataFrame:
    """Give a row for each of these targets, with empty text where it has no value."""
    columns = {
        PREFIX + name: [values.get(key, "") for key in ref_ids]
        for name, values in stored_columns(dataset).items()
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(len(ref_ids)), dtype=str)


def with_columns(stimuli: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Add the columns to a study's rows of stimuli."""
    if not dataset.columns:
        return stimuli
    return stimuli.join(columns_frame(dataset, stimuli["ref_id"].tolist()).set_axis(stimuli.index))
