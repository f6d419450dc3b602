def apply_sheet(cli_runner, table, *options, file_name="sheet.csv", exit_code=0):
    """Save `table` as a workbook or as semicolon-separated values, and apply it to the result."""
    if file_name.endswith(".xlsx"):
        table.to_excel(file_name, index=False)
    else:
        table.to_csv(file_name, index=False, sep=";")
    return cli_runner.invoke("apply", "out", file_name, *options, exit_code=exit_code)


def read_decisions(cli_runner):
    """Return the subject name of each decided unit, by id."""
    units = cli_runner.read_units()
    return units["cluster_name"][units["confidence"] == "1"].to_dict()
