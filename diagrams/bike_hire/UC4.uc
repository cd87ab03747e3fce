UC4: Take a deposit

Primary: false

Main scenario:
1 The system asks the bank for the deposit. #(consume:account)
2 The bank reserves the amount.

Variation: 2a The card is declined.
2a1 The system says so. #(mark:declined) #(abort)
