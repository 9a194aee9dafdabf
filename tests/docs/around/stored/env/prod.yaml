parameters: {Region: south}
