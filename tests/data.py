"""Small models with data, and the rows that learning sees."""

from dataclasses import replace

import numpy as np

import pgmstudio as pgm


def model_of(**variables):
    tables = [([name], np.ones(len(states)) / len(states)) for name, states in variables.items()]
    return pgm.bayesian_network(variables, tables)


def with_columns(model, columns):
    return replace(model, data=pgm.read_data(columns))


def rows_of(data):
    columns = [[*variable.states, None] for variable in data.variables]
    return [tuple(map(list.__getitem__, columns, row)) for row in data.codes.T.tolist()]
