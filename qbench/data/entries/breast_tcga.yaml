summary: "Breast tissue, normal or tumour: 887 samples, 260 genes (TCGA-BRCA)"
caveat: A stand-in for the breast data of Houssein et al., with other patients and genes.
files:
  breast_tcga/breastTCGA_Mat.RData:
    url: https://raw.githubusercontent.com/wikum/divergence/0fb92e3fdbc7569505a33d113f860a9376725a70/data/breastTCGA_Mat.RData
    sha256: 2d78723d8cf1a4a1dd711e9c277ceb63b498d43fd2763b7345a9884518a6745f
  breast_tcga/breastTCGA_Group.RData:
    url: https://raw.githubusercontent.com/wikum/divergence/0fb92e3fdbc7569505a33d113f860a9376725a70/data/breastTCGA_Group.RData
    sha256: d599bf4c6eb8a731ce5ecbef13a88183205c6da0254a780ce33a2d028e2217c0
dataset:
  path: breast_tcga/breastTCGA_Mat.RData
  annotations: breast_tcga/breastTCGA_Group.RData
  label: breastTCGA_Group
  positive: TUMOR
