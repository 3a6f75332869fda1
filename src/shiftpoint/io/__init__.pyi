from .options import ReadOptions as ReadOptions
from .reading import Table as Table
from .reading import read as read
from .reading import read_table as read_table
