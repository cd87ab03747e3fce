UC5: Close the account

Preceding: UC1 Sign up

Main scenario:
1 The rider asks to leave.
2 The system erases the account. #(delete:account)
