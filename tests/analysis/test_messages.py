import pickle

from analysis.messages import Message, Option, Remedy, UserError, message_of, on_page

ERROR = UserError("No split in /up/a.csv. Give ", Option("fit_split"), ".", Remedy(" Run `x`.", " Press X."))


def test_one_error_is_worded_for_each_place():
    assert str(ERROR) == "No split in /up/a.csv. Give --fit-split. Run `x`."
    assert on_page(ERROR) == "No split in /up/a.csv. Give “Fit split”. Press X."
    assert on_page(ERROR, {"fit_split": "Fit on"}) == "No split in /up/a.csv. Give “Fit on”. Press X."


def test_the_field_is_the_first_option_unless_another_is_named():
    assert [ERROR.field, UserError(message_of(ERROR), field="n").field, UserError("Oh.").field] == [
        "fit_split",
        "n",
        None,
    ]


def test_users_text_that_looks_like_a_flag_stays_as_it_is():
    error = UserError("There is no system '--split `job list`'.")
    assert (on_page(error, {"split": "Split"}), error.field) == (
        "There is no system '--split `job list`'.",
        None,
    )


def test_parts_outlast_joining_changing_and_another_process():
    joined = Message("File: ", message_of(pickle.loads(pickle.dumps(ERROR)))).changed(
        lambda t: t.replace("/up/", "")
    )
    assert on_page(joined) == "File: No split in a.csv. Give “Fit split”. Press X."
