"""The report's figures. A topic is a function from a Focus to the charts that apply to it."""
