net: [localhost]
