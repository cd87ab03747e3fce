UC5: Close the account

Preceding: UC1 Sign up
Preceding: UC2 Hire a bike

Main scenario:
1 The rider asks to leave.
2 The system erases the account. #(delete:account)
