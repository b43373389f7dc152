"""One small cohort, in every format."""

import warnings

import numpy as np
import pandas as pd
import pytest
import rdata
from scipy import io

TABLE = pd.DataFrame(
    {"a": [1.5, 2.5, np.nan, 4.5], "b": [7.0, 5.0, 6.0, 9.5], "y": ["no", "yes", "no", "yes"]},
    index=pd.Index(["S1", "S2", "S3", "S4"], name="id"),
)
X = TABLE[["a", "b"]].to_numpy()
ARFF = """\
% a comment
@relation test
@attribute id string
@attribute a real
@attribute 'b' integer
@attribute y {no, yes}
@data
S1,1.5,7,no
'S2',2.5,5,yes
{0 S3, 1 ?, 2 6}
S4,4.5,9.5,yes
"""
GCT = """\
#1.3
2\t4\t1\t1
id\tsymbol\tS1\tS2\tS3\tS4
y\tna\tno\tyes\tno\tyes
a\tA\t1.5\t2.5\t\t4.5
b\tB\t7\t5\t6\t9.5
"""
GEO = """\
!Series_title\t"10 µM for a day"
!Sample_geo_accession\t"S1"\t"S2"\t"S3"\t"S4"
!Sample_characteristics_ch1\t"age: 50"\t"y: yes"\t"age: 61"\t"age: 70"
!Sample_characteristics_ch1\t"y: no"\t""\t"y: no"\t"y: yes"
!series_matrix_table_begin
"ID_REF"\t"S1"\t"S2"\t"S3"\t"S4"
"a"\t1.5\t2.5\tnull\t4.5
"b"\t7\t5\t6\t9.5
!series_matrix_table_end
"""


def write_h5ad(path):
    anndata = pytest.importorskip("anndata")
    with warnings.catch_warnings(action="ignore"):
        anndata.AnnData(X, obs=TABLE[["y"]], var=pd.DataFrame(index=["a", "b"])).write_h5ad(path)


WRITERS = {
    "t.csv": TABLE.to_csv,
    "t.xlsx": lambda path: TABLE.to_excel(path, startrow=2, startcol=1),
    "t.parquet": TABLE.to_parquet,
    "t.arff": lambda path: path.write_text(ARFF),
    "t.gct": lambda path: path.write_text(GCT),
    "t_series_matrix.txt": lambda path: path.write_text(GEO, "latin-1"),
    "t.rds": lambda path: rdata.write_rds(path, TABLE.rename_axis(None), compression=None),
    "t.rda": lambda path: rdata.write_rda(path, {"cohort": TABLE.rename_axis(None)}),
    "t.mat": lambda path: io.savemat(
        path, {"X": X, "y": np.array(TABLE.y, object), "genes": np.array(["a", "b"], object)}
    ),
    "t.h5ad": write_h5ad,
}
