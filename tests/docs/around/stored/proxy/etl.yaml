read: [inbox]
