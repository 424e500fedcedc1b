import pandas as pd

from analysis.tables import Table
from evalsite.corpus.lookup import find_dataset, texts_by_target
from evalsite.experiments.outputs.base import Made, Needs, Output


class EmptyTexts(Output):
    system: str

    def needs(self):
        return Needs(systems=(self.system,))

    def make(self, spec, observer):
        rows = []
        for dataset in spec.datasets:
            for stored in spec.stored_systems(self.system):
                sets = texts_by_target(find_dataset(dataset.name), stored.name).values()
                rows.append([dataset.name, stored.name, len(sets), sum(not any(each) for each in sets)])
        data = pd.DataFrame(rows, columns=["Dataset", "System", "Targets", "Empty"])
        table = Table(self.name, self.title or "Empty texts", data, data.astype(str), labels=2, notes=[])
        return Made(tables=(table,), summary={"rows": rows})
