name: month-end
every: 1 month
day: last day
