version: 1
recipe: recipe.yaml
set: {train.epochs: 1}
seeds: [0]
