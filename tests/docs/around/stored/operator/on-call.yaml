name: on-call
webhook: http://localhost/hook
