"""Every format that kcdash imports. A file goes to the first reader that recognises it."""

from kcdash.formats import kc_table, kcluster, question_table, raw_kc_file, response_table
from kcdash.formats.datashop import exports, problem_content
from kcdash.formats.oli import package
from kcdash.formats.reader import Reader

READERS: list[Reader] = [
    exports.STUDENT_STEP_READER,
    exports.TRANSACTION_READER,
    exports.KC_MODEL_READER,
    kc_table.READER,
    response_table.READER,
    raw_kc_file.READER,
    problem_content.READER,
    package.READER,
    kcluster.READER,
    question_table.READER,
]
