"""The rows of the tables that a warm call follows, in the order of python/src/compile/table.h.

A row is (kind, a, b, x, y, z), of two integers and three objects. The last may be left out.
"""

from typing import Any

Row = tuple[Any, ...]

# A pattern describes the arguments. What a container holds follows its row.
CALL = 0  # a arguments by position, and b by the keywords x
ARRAY = 1
ARRAYS = 2  # a sequence of type x that holds a arrays, which have no rows
JOINT = 3  # of type x, with a members and the axis b
FLOAT = 4  # it becomes the next register
SEQUENCE = 5  # of type x, with a items
DICT = 6  # of type x, with a keys, each followed by its value; if b, then its __dict__
EQUAL = 7  # of type x, and equal to y
REPR = 8  # of type x, and with the repr y
SAME = 9  # x itself; it becomes the next object
WEAK = 10  # the same for what x refers to

# An entry first says what must hold, and what more the recording takes.
CELL = 11  # the cell x, of the variable y, holds z; without z it is empty
GLOBAL = 12  # the same for the key y of the dict x
NUMBER = 13  # x becomes the next register
ARITHMETIC = 14  # so does x of the registers a and b, or of a alone if b is -1
TIE = 15  # register a has the bits of x
SCALAR = 16  # register a becomes the next argument
GENERATOR = 17  # so does a generator with a new seed
REPLAY = 18  # with a results

# Then it says what the function returns.
RESULT = 19  # number a
ARGUMENT = 20  # array a
REGISTER = 21
OBJECT = 22
CONSTANT = 23  # x
BUILD = 24  # x of a tuple of the a values that follow
