# The conda route. From the course's folder:
#   conda env create -f environment.yml
#   conda activate first-agent
#   companion lab
# The packages are declared in pyproject.toml, and their tested versions in constraints.txt.
name: first-agent
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip
  - pip:
      - --constraint constraints.txt
      - .[local,test]
